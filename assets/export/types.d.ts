// What Python packs: see ppu_core/ui/export/films.py and frames.py.

interface Chart {
  data: object[];
  layout: { height?: number };
}

interface StoredFrame {
  html: string;
  maps: { name: string; concludes: boolean; pictures: Picture[] }[];
  charts: Chart[];
}

interface StoredFilm {
  control: { labels: string[]; opening: number } | null;
  frames: StoredFrame[];
  refitted: Record<number, StoredFrame | undefined>;
  others: [label: string, frame: StoredFrame][];
  clicks: StoredFrame[];
}
