import type { Gesture, Letter, Parcel, Reply } from "./wire";

const STORAGE_KEY = "graphbuilder.outbox";
const FIRST_RESEND_MS = 1500;
const SLOWEST_RESEND_MS = 30_000;

/** Holds each gesture until Python acknowledges it, since Streamlit drops values sent quickly. */
export class Outbox {
  // New on every page load, because a duplicated tab inherits its twin's storage.
  private readonly client = crypto.getRandomValues(new Uint32Array(2)).join("-");
  private letters = restore();
  private written = 0;
  private attempts = 0;
  private line?: { project: string; post: (parcel: Parcel) => void };
  private resend?: number;

  /** The open project's unacknowledged gestures. Another project's wait until it is open again. */
  get pending(): Letter[] {
    return this.letters.filter((letter) => letter.project === this.line?.project);
  }

  receive({ drawing: { project }, acknowledged }: Reply, post: (parcel: Parcel) => void) {
    const reopened = this.line?.project !== project;
    this.line = { project, post };
    this.keep(
      this.letters.filter(
        (letter) =>
          letter.project !== project || letter.number > (acknowledged[letter.client] ?? 0),
      ),
    );
    if (reopened) this.flush();
  }

  send(project: string, gesture: Gesture) {
    this.keep([...this.letters, { project, client: this.client, number: ++this.written, gesture }]);
    this.flush();
  }

  close() {
    this.line = undefined;
  }

  private flush(patience = FIRST_RESEND_MS) {
    clearTimeout(this.resend);
    const letters = this.pending;
    if (letters.length === 0) return;
    this.line?.post({ letters, attempt: `${this.client}-${++this.attempts}` });
    // Each attempt restarts the script, so a slow run needs ever longer to reach its answer.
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
