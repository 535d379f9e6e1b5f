/** Keys of which a message names one, and always the same one for the same keys. */
export class KeySet {
  readonly #keys = new Set<string>();
  #first: string | undefined;

  get size(): number {
    return this.#keys.size;
  }

  get first(): string | undefined {
    if (this.#keys.size > 0) this.#first ??= [...this.#keys].reduce((least, key) => (key < least ? key : least));
    return this.#first;
  }

  toggle(key: string, isIn: boolean): void {
    if (this.#keys.has(key) === isIn) return;
    this.#first = undefined;
    if (isIn) this.#keys.add(key);
    else this.#keys.delete(key);
  }
}
