export interface Size {
  columns: number;
  rows: number;
}

/** Besides the dialogue's requests, the face may ask for `resized`, `suspend`, `themes` and `theme`. */
export interface TerminalJob {
  /** For `ScreenOutput`. */
  screen: SharedArrayBuffer;
  size: Size;
  hasColour: boolean;
}
