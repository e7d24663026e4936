import type { Letter, Parcel, Reply } from "./wire";

const STORAGE_KEY = "graphbuilder.outbox";
const FIRST_RESEND_MS = 1500;
const SLOWEST_RESEND_MS = 12_000;

/** Holds each gesture until Python acknowledges it, since Streamlit drops values sent quickly. */
export class Outbox {
  // New on every page load, because a duplicated tab inherits its twin's storage.
  private readonly client = crypto.getRandomValues(new Uint32Array(2)).join("-");
  private letters = restore();
  /** Each parcel restarts the script, so the next waits for the answer to this one. */
  private posted = new Set<Letter>();
  private held = false;
  private written = 0;
  private attempts = 0;
  private line?: { project: string; post: (parcel: Parcel) => void };
  private resend?: number;

  /** The open project's unacknowledged gestures. Another project's wait until it is open again. */
  get pending(): Letter[] {
    return this.letters.filter((letter) => letter.project === this.line?.project);
  }

  receive({ drawing: { project }, acknowledged }: Reply, post: (parcel: Parcel) => void) {
    if (this.line?.project !== project) this.posted.clear();
    this.line = { project, post };
    this.keep(
      this.letters.filter(
        (letter) =>
          letter.project !== project || letter.number > (acknowledged[letter.client] ?? 0),
      ),
    );
    this.offer();
  }

  send(letter: Omit<Letter, "client" | "number">) {
    const last = this.letters.at(-1);
    // A box that is dragged over many cards selects again at each of them.
    const isOutdone = last?.gesture.kind === "select" && letter.gesture.kind === "select";
    const before = isOutdone && !this.posted.has(last) ? this.letters.slice(0, -1) : this.letters;
    this.keep([...before, { ...letter, client: this.client, number: ++this.written }]);
    this.offer();
  }

  /** While something is dragged, no round trip may take the browser's time. */
  hold(held: boolean) {
    this.held = held;
    this.offer();
  }

  close() {
    this.line = undefined;
  }

  private offer() {
    if (!this.held && !this.pending.some((letter) => this.posted.has(letter))) this.flush();
  }

  private flush(patience = FIRST_RESEND_MS) {
    clearTimeout(this.resend);
    const letters = this.pending;
    this.posted = new Set(letters);
    if (letters.length === 0) return;
    this.line?.post({ letters, attempt: `${this.client}-${++this.attempts}` });
    // A slow run needs ever longer to reach its answer.
    this.resend = setTimeout(() => this.flush(Math.min(2 * patience, SLOWEST_RESEND_MS)), patience);
  }

  private keep(letters: Letter[]) {
    this.letters = letters;
    try {
      sessionStorage.setItem(STORAGE_KEY, JSON.stringify(letters));
    } catch {
      // Where storage is forbidden or full, the letters still survive everything but a reload.
    }
  }
}

function restore(): Letter[] {
  try {
    return JSON.parse(sessionStorage.getItem(STORAGE_KEY) ?? "[]");
  } catch {
    return [];
  }
}
