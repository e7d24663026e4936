import { Icon } from "./Icon";
import { type Command, type Commands, SHORTCUTS } from "./keys";

export function Toolbar({ commands }: { commands: Commands }) {
  const tool = (name: Command, label: string) => (
    // A `disabled` button would drop the focus, and with it the canvas's keys.
    <button
      type="button"
      aria-label={label}
      aria-disabled={!commands[name]}
      onClick={commands[name] || undefined}
    >
      <Icon name={name} />
      <span className="tip" aria-hidden="true">
        {label} {SHORTCUTS[name] && <kbd>{SHORTCUTS[name]}</kbd>}
      </span>
    </button>
  );

  return (
    <div className="toolbar">
      <div className="tools">
        {tool("undo", "Undo")}
        {tool("redo", "Redo")}
        {tool("remove", "Delete")}
      </div>
      <div className="tools">
        {tool("zoomIn", "Zoom in")}
        {tool("zoomOut", "Zoom out")}
        {tool("fit", "Fit to view")}
        {tool("tidy", "Tidy up")}
      </div>
    </div>
  );
}
