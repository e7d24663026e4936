import { Icon } from "./Icon";
import { ALL, type Commands, written } from "./keys";

const GROUPS = [
  ["undo", "redo", "remove"],
  ["zoomIn", "zoomOut", "fit", "tidy"],
  ["menu", "help"],
] as const;

export function Toolbar({ commands }: { commands: Commands }) {
  return (
    <div className="toolbar">
      {GROUPS.map((names) => (
        <div key={names[0]} className="tools">
          {names.map((name) => {
            const { label, keys } = ALL.find((command) => command.name === name) ?? {};
            return (
              // A `disabled` button would drop the focus, and with it the canvas's keys.
              <button
                key={name}
                type="button"
                aria-label={label}
                aria-disabled={!commands[name]}
                onMouseDown={(event) => event.preventDefault()}
                onClick={commands[name] || undefined}
              >
                <Icon name={name} />
                <span className="tip" aria-hidden="true">
                  {label} <kbd>{written(keys?.[0])}</kbd>
                </span>
              </button>
            );
          })}
        </div>
      ))}
    </div>
  );
}
