/** The first `most` of all that are added, in order, without keeping or sorting the rest. Of equals, the earlier stays ahead. */
export class FirstFew<Item> {
  readonly items: Item[] = [];
  total = 0;
  readonly #most: number;
  readonly #compare: (a: Item, b: Item) => number;

  constructor(most: number, compare: (a: Item, b: Item) => number) {
    this.#most = most;
    this.#compare = compare;
  }

  add(item: Item): void {
    this.total++;
    const place = this.items.findLastIndex((other) => this.#compare(other, item) <= 0) + 1;
    if (place >= this.#most) return;
    this.items.splice(place, 0, item);
    this.items.splice(this.#most);
  }
}
