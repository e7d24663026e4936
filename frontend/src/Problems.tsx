import { useInternalNode, useNodeId, useViewportStore } from "@xyflow/react";
import { type CSSProperties, useLayoutEffect, useRef, useState } from "react";
import { CARD } from "./graph";
import { Icon } from "./Icon";

type Props = { problems: string[] };

export function Problems({ problems }: Props) {
  const text = useRef<HTMLDivElement>(null);
  const [clamped, setClamped] = useState(false);
  useLayoutEffect(() => {
    if (text.current) setClamped(text.current.scrollHeight > text.current.clientHeight + 2);
  });

  return (
    <div className="problems">
      <Icon name="problem" />
      <div ref={text} className="problems-text">
        <Sentences problems={problems} />
      </div>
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

function Sentences({ problems }: Props) {
  return [...new Set(problems)].map((problem) => (
    <p key={problem}>
      {problem
        .split(/`([^`]*)`/)
        .map((part, index) => (index % 2 ? <code key={index}>{part}</code> : part))}
    </p>
  ));
}
