import { type CSSProperties, type KeyboardEvent, useId, useRef, useState } from "react";
import { FamilyIcon } from "./Icon";

export type Option = {
  label: string;
  note?: string;
  family?: string;
  summary?: string;
  pick: (shift: boolean) => void;
};

/** A line to type in. It offers options, or else hands over its text. */
export type Prompt = { label: string; initial?: string; hint?: string } & (
  | { options: (query: string) => Option[] }
  | { submit: (text: string) => void }
);

const MOST_OPTIONS = 100;

type Props = { prompt: Prompt; style: CSSProperties; onClose: () => void };

export function Picker({ prompt, style, onClose }: Props) {
  const [query, setQuery] = useState(prompt.initial ?? "");
  const [active, setActive] = useState(0);
  const listId = useId();
  const isList = "options" in prompt;
  const options = isList ? prompt.options(query).slice(0, MOST_OPTIONS) : [];

  // Closing takes the focus away, which would finish a second time.
  const isOpen = useRef(true);
  function close() {
    if (!isOpen.current) return false;
    isOpen.current = false;
    onClose();
    return true;
  }

  function finish(option: Option | undefined, shift = false) {
    if (!close()) return;
    if (option) option.pick(shift);
    else if (!isList && query !== prompt.initial) prompt.submit(query);
  }

  function onKeyDown(event: KeyboardEvent) {
    const step = { ArrowDown: 1, ArrowUp: options.length - 1 }[event.key];
    if (event.nativeEvent.isComposing) return;
    if (event.key === "Escape") close();
    else if (event.key === "Enter" && (!isList || options[active])) {
      finish(options[active], event.shiftKey);
    } else if (step !== undefined && options.length > 0)
      setActive((active + step) % options.length);
    else return;
    event.preventDefault();
  }

  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: it only keeps the focus in the field.
    <div
      className="picker"
      data-list={isList}
      style={style}
      onMouseDown={(event) => event.target instanceof HTMLInputElement || event.preventDefault()}
    >
      <input
        // biome-ignore lint/a11y/noAutofocus: it opens to be typed in.
        autoFocus
        role="combobox"
        aria-expanded={isList}
        aria-label={prompt.label}
        aria-controls={listId}
        aria-activedescendant={`${listId}-${active}`}
        placeholder={prompt.label}
        spellCheck={false}
        value={query}
        onFocus={({ target }) => target.setSelectionRange(isList ? query.length : 0, query.length)}
        onChange={(event) => {
          setQuery(event.target.value);
          setActive(0);
        }}
        onKeyDown={onKeyDown}
        onBlur={() => finish(undefined)}
      />
      {isList && (
        <div id={listId} role="listbox" aria-label={prompt.label} tabIndex={-1}>
          {options.map((option, index) => (
            // biome-ignore lint/a11y/useKeyWithClickEvents: the field above has the keys.
            <div
              key={index}
              id={`${listId}-${index}`}
              role="option"
              tabIndex={-1}
              aria-selected={index === active}
              data-family={option.family}
              ref={
                index === active ? (row) => row?.scrollIntoView({ block: "nearest" }) : undefined
              }
              onPointerMove={() => setActive(index)}
              onClick={(event) => finish(option, event.shiftKey)}
            >
              {option.family && <FamilyIcon family={option.family} />}
              <span>{option.label}</span>
              <small>{option.note}</small>
            </div>
          ))}
          {options.length === 0 && <p>Nothing matches.</p>}
        </div>
      )}
      {options[active]?.summary && <p>{options[active].summary}</p>}
      {prompt.hint && <p className="picker-hint">{prompt.hint}</p>}
    </div>
  );
}
