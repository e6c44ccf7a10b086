/** A step that waits to land. `head` is a commit of the branch as it will be after it; undefined while that is unknown. */
export interface Place {
  head?: string | undefined;
}

/** The order in which a runner's workers are going to land their steps. */
export class MergeQueue {
  private readonly places: Place[] = [];
  private readonly waiting: (() => void)[] = [];

  join(): Place {
    const place = {};
    this.places.push(place);
    return place;
  }

  ahead(place: Place): Place | undefined {
    return this.places[this.places.indexOf(place) - 1];
  }

  expect(place: Place, head: string | undefined): void {
    if (place.head === head) return;
    place.head = head;
    this.wake();
  }

  /** May be repeated. */
  leave(place: Place): void {
    if (this.places.includes(place)) this.places.splice(this.places.indexOf(place), 1);
    this.wake();
  }

  /** Resolves at the next change in the queue. */
  changed(): Promise<void> {
    return new Promise((resolve) => this.waiting.push(resolve));
  }

  private wake(): void {
    for (const resolve of this.waiting.splice(0)) resolve();
  }
}
