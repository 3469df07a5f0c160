/** One request's part of a budget. */
export interface Share {
  /**
   * Sets the size of a body that is still arriving. `drop` is called, now or later, if its memory is needed
   * for a newer body.
   */
  arriving(bytes: number, drop: () => void): void;
  /** Sets the size of a body that has arrived, which is never dropped. Returns false if there is no room. */
  arrived(bytes: number): boolean;
  release(): void;
}

/**
 * Limits the memory of many bodies together. When it is full, the oldest unfinished body makes room. A real
 * request arrives quickly, so posts that never finish cannot keep it out.
 */
export class BodyBudget {
  readonly #limit: number;
  /** Oldest first. */
  readonly #arriving = new Map<Share, () => void>();
  #arrivingBytes = 0;
  #arrivedBytes = 0;

  constructor(limit: number) {
    this.#limit = limit;
  }

  share(): Share {
    const held = { arriving: 0, arrived: 0 };
    const hold = (arriving: number, arrived: number): void => {
      this.#arrivingBytes += arriving - held.arriving;
      this.#arrivedBytes += arrived - held.arrived;
      Object.assign(held, { arriving, arrived });
    };
    const share: Share = {
      arriving: (bytes, drop) => {
        hold(bytes, 0);
        this.#arriving.set(share, drop);
        this.#makeRoom();
      },
      arrived: (bytes) => {
        share.release();
        if (this.#arrivedBytes + bytes > this.#limit) return false;
        hold(0, bytes);
        this.#makeRoom();
        return true;
      },
      release: () => {
        hold(0, 0);
        this.#arriving.delete(share);
      },
    };
    return share;
  }

  #makeRoom(): void {
    for (const [share, drop] of this.#arriving) {
      if (this.#arrivingBytes + this.#arrivedBytes <= this.#limit) return;
      share.release();
      drop();
    }
  }
}
