import { type CSSProperties, use } from "react";
import { Lit } from "./contexts";
import { FamilyIcon, Icon } from "./Icon";
import { CardProblems } from "./Problems";
import type { DrawnCard } from "./wire";

export function Card({ card }: { card: DrawnCard }) {
  const { id, name, type, family, detail, shape, parameters, state, shared, marks } = card;
  const prefix = card.frame && name.startsWith(`${card.frame.name}_`) ? `${card.frame.name}_` : "";
  const lit: string[] = shared.length > 0 ? JSON.parse(use(Lit)) : [];
  return (
    <div
      className="card"
      data-testid={`node-${id}`}
      data-family={family}
      data-state={state}
      data-folded={card.folded}
      data-lit={shared.some((owner) => lit.includes(owner))}
    >
      <div className="card-body">
        <div className="card-row">
          <FamilyIcon family={family} />
          <span className="card-name" title={name}>
            <span className="card-prefix">{prefix}</span>
            {name.slice(prefix.length)}
          </span>
          <span className="card-type" title={type}>
            {type}
          </span>
        </div>
        <div className="card-row card-settings">
          <span className="card-detail" title={detail}>
            {detail}
          </span>
          {shared.length > 0 && (
            <span className="card-shared" title={`Shares the weights of ${shared.join(", ")}`}>
              <Icon name="link" />
              <span>{card.folded ? "shared" : shared[0]}</span>
            </span>
          )}
        </div>
        <div className="card-row card-facts">
          {state === "waiting" && (
            <span className="card-status">
              <Icon name="waiting" />
              waiting
            </span>
          )}
          <span className="card-shape" title={shape}>
            {shape}
          </span>
          {state === "unused" ? (
            <span className="card-status">
              <Icon name="unused" />
              reaches no head
            </span>
          ) : (
            <span className="card-parameters">{parameters}</span>
          )}
        </div>
        {marks.length > 0 && <div className="card-status card-marks">{marks.join(" · ")}</div>}
      </div>
      {card.problems.length > 0 && <CardProblems problems={card.problems} />}
      {card.heads.map(({ target, loss, weight }, index) => (
        <div
          key={index}
          className="card-head"
          title={`Predicts ${target}. Its loss is ${loss}, with the weight ${weight}.`}
        >
          <Icon name="head" />
          <strong>{target}</strong>
          <span>{loss}</span>
          <small>× {weight}</small>
        </div>
      ))}
    </div>
  );
}

type DraftProps = { name: string; family: string; style: CSSProperties };

/** Stands in for a card while it is dragged from the palette, and until Python has named it. */
export function DraftCard({ name, family, style }: DraftProps) {
  return (
    <div className="card draft" data-family={family} style={style}>
      <div className="card-body">
        <div className="card-row">
          <FamilyIcon family={family} />
          <span className="card-name">{name}</span>
        </div>
      </div>
    </div>
  );
}
