// The part of noVNC's interface that the page uses. The package has no types of its own.
export default class RFB extends EventTarget {
  constructor(target: HTMLElement, address: string);
  viewOnly: boolean;
  scaleViewport: boolean;
  background: string;
  qualityLevel: number;
  focus(): void;
  disconnect(): void;
}
