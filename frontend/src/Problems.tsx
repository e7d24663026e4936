import { useInternalNode, useNodeId, useViewportStore } from "@xyflow/react";
import { type CSSProperties, memo, use, useLayoutEffect, useRef, useState } from "react";
import { Sending } from "./contexts";
import { CARD } from "./graph";
import { Icon } from "./Icon";
import type { Problem } from "./wire";

type Props = { problems: Problem[] };

/** Two lines at most, so that a card with a problem does not cover the next one. */
export function CardProblems({ problems }: Props) {
  const mendable = problems.find(({ remedy }) => remedy);
  const text = useRef<HTMLDivElement>(null);
  const [clamped, setClamped] = useState(false);
  useLayoutEffect(() => {
    if (text.current) setClamped(text.current.scrollHeight > text.current.clientHeight + 2);
  });

  return (
    <div className="problems" data-mendable={Boolean(mendable)}>
      <Icon name="problem" />
      <div ref={text} className="problems-text">
        <Sentences problems={problems} />
      </div>
      {mendable && <Remedy problem={mendable} />}
      {clamped && <InFull problems={problems} />}
    </div>
  );
}

/** Beside the card, since a card that grew on hover would pull its handle from under the pointer. */
function InFull({ problems }: Props) {
  const x = useInternalNode(useNodeId() ?? "")?.position.x ?? 0;
  const zoom = useViewportStore(({ transform }) => transform[2]);
  const side = useViewportStore(({ transform, width }) =>
    transform[0] + (x + CARD.width / 2) * zoom > width / 2 ? "left" : "right",
  );
  const style = { "--zoom": zoom } as CSSProperties;
  return (
    <div className="problems-in-full" data-side={side} style={style} aria-hidden="true">
      <Sentences problems={problems} />
    </div>
  );
}

/** All that holds training back. A click on one goes to its node. */
export const ProblemList = memo(({ problems }: Props) => {
  const send = use(Sending);
  const [open, setOpen] = useState(false);
  if (problems.length === 0) return null;
  return (
    <details className="problem-list" open={open} onToggle={(e) => setOpen(e.currentTarget.open)}>
      <summary>
        <Icon name="problem" />
        {problems.length} to mend
      </summary>
      <ul>
        {problems.map((problem, index) => (
          <li key={index}>
            <button
              type="button"
              disabled={!problem.node}
              onClick={() => send({ kind: "visit", problem })}
            >
              <Marked text={problem.message} />
            </button>
            {problem.remedy && <Remedy problem={problem} />}
          </li>
        ))}
      </ul>
    </details>
  );
});

function Remedy({ problem }: { problem: Problem }) {
  const send = use(Sending);
  return (
    <button
      type="button"
      className="remedy nodrag"
      // The button goes with its problem, and would take the focus with it.
      onMouseDown={(event) => event.preventDefault()}
      onDoubleClick={(event) => event.stopPropagation()}
      onClick={(event) => {
        event.stopPropagation();
        send({ kind: "mend", problem });
      }}
    >
      <Icon name="mend" />
      <span>
        <Marked text={problem.remedy ?? ""} />
      </span>
    </button>
  );
}

function Sentences({ problems }: Props) {
  return [...new Set(problems.map(({ message }) => message))].map((message) => (
    <p key={message}>
      <Marked text={message} />
    </p>
  ));
}

function Marked({ text }: { text: string }) {
  return text
    .split(/`([^`]*)`/)
    .map((part, index) => (index % 2 ? <code key={index}>{part}</code> : part));
}
