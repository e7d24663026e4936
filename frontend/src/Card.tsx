import type { CSSProperties } from "react";
import { FamilyIcon, Icon } from "./Icon";
import { Problems } from "./Problems";
import type { DrawnNode } from "./wire";

export function Card({ node }: { node: DrawnNode }) {
  const { id, type, family, detail, shape, parameters, state, problems, shared, head } = node;
  return (
    <div className="card" data-testid={`node-${id}`} data-family={family} data-state={state}>
      <div className="card-body">
        <div className="card-row">
          <FamilyIcon family={family} />
          <span className="card-name" title={id}>
            {id}
          </span>
          <span className="card-type" title={type}>
            {type}
          </span>
        </div>
        {(detail || shared) && (
          <div className="card-row">
            <span className="card-detail" title={detail}>
              {detail}
            </span>
            {shared && (
              <span className="card-shared" title={`Shares the weights of ${shared}`}>
                <Icon name="link" />
                <span>{shared}</span>
              </span>
            )}
          </div>
        )}
        {/* Always there, so that a card keeps its height when Keras answers. */}
        <div className="card-row">
          {state === "waiting" && (
            <span className="card-status">
              <Icon name="waiting" />
              waiting
            </span>
          )}
          <span className="card-shape" title={shape}>
            {shape}
          </span>
          <span className="card-parameters">{parameters}</span>
        </div>
        {node.marks.length > 0 && <div className="card-status">{node.marks.join(" · ")}</div>}
        {state === "unused" && (
          <div className="card-status">
            <Icon name="unused" />
            reaches no head
          </div>
        )}
      </div>
      {problems.length > 0 && <Problems problems={problems} />}
      {head && (
        <div className="card-head" title={`Predicts ${head.target}, with the loss ${head.loss}`}>
          <Icon name="head" />
          <strong>{head.target}</strong>
          <span>{head.loss}</span>
        </div>
      )}
    </div>
  );
}

type DraftProps = { type: string; family: string; style: CSSProperties };

/** Stands in for a node while it is dragged from the palette, and until Python has named it. */
export function DraftCard({ type, family, style }: DraftProps) {
  return (
    <div className="card draft" data-family={family} style={style}>
      <div className="card-body">
        <div className="card-row">
          <FamilyIcon family={family} />
          <span className="card-name">{type}</span>
        </div>
      </div>
    </div>
  );
}
