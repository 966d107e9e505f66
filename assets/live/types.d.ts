// What Python sends: see ppu_core/figures/common/painting.py and ppu_core/ui/live/maps.py.

type Pair = [number, number];
type Tick = [share: number, label: string];

type Layer =
  | { kind: "image"; levels: string; palette: number; smooth: boolean }
  | { kind: "dots"; places: string; colour: string; radius: number }
  | { kind: "lines"; places: string; colour: string; width: number; dotted: boolean; fill: string }
  | { kind: "marker"; place: Pair }
  | { kind: "label"; place: Pair; text: string };

interface Keys {
  bars: { title: string; colours: string[]; ticks: Tick[] }[];
  legend: { label: string; colour: string; shape: string }[];
}

interface Cell {
  heading: string;
  subheading: string;
  footer: string;
  strip: string[];
  message: string;
  ranges: [Pair, Pair];
  precision: Pair;
  aspect: number;
  resolution: number;
  layers: Layer[];
  readouts: { label: string; names: string[]; values: string }[];
  axes?: { title: string; ticks: Tick[] }[];
  keys?: Keys;
}

interface Picture {
  cells: Cell[];
  columns: number;
  side: number;
  plots: boolean;
  paper: string;
  ink: string;
  palettes: string[];
  keys: Keys | null;
}

interface Frame {
  picture: Picture;
  note: string;
}

interface Slider {
  key: string;
  widget: string;
  position: number;
  count: number;
  film: string;
}

interface Message {
  name: string;
  token: string;
  subject: string;
  serial: number;
  taken: number;
  clickable: boolean;
  brush: number;
  sliders: Slider[];
  mount?: boolean;
  preview?: Frame;
  exact?: Picture[];
  refittable?: boolean;
  concludes?: boolean;
  withheld?: boolean;
}

type Gesture =
  | { kind: "point"; panel: number; x: number; y: number }
  | { kind: "rest"; key: string; position: number }
  | { kind: "refit" };

interface Component {
  data: Message;
  parentElement: HTMLElement;
  setStateValue(name: string, value: unknown): void;
}

// What ppu_core/ui/saving/offers.py sends, and the one call of Plotly's that is made on it.

interface PrintFigure {
  data: unknown[];
  layout: { width: number; height: number };
}

type SavedFile =
  | { name: string; text: string }
  | { name: string; figure: PrintFigure; size: Record<string, string> };

declare const Plotly: {
  toImage(figure: PrintFigure, options: object): Promise<string>;
  react(place: HTMLElement, data: object[], layout: object, config: object): Promise<unknown>;
  purge(place: HTMLElement): void;
};
