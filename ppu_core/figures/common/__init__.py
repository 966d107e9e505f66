"""The maps, panels, traces and colours that several pages' figures share."""
