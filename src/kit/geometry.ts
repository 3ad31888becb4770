export interface Point {
  x: number;
  y: number;
}

/** `x` and `y` are its middle. */
export interface Box extends Point {
  width: number;
  height: number;
}
