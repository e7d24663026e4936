import { Icon } from "./Icon";
import { COMMANDS, written } from "./keys";

const SECTIONS: Record<string, (readonly string[])[]> = {
  ...Object.fromEntries(Object.entries(COMMANDS).map(([name, all]) => [name, Object.values(all)])),
  Select: [
    ["The next node", "Arrows"],
    ["The next node too", "Shift+Arrows"],
    ["Move the selection", "Mod+Arrows"],
    ["All in a box", "Shift+drag"],
    ["One more", "Shift+click"],
  ],
  Mouse: [
    ["Rename, unfold, or add a layer", "Double click"],
    ["Commands", "Right click"],
  ],
};

export function KeyList({ onClose }: { onClose: () => void }) {
  return (
    <dialog
      className="key-list"
      aria-label="Keys"
      closedby="any"
      ref={(dialog) => {
        if (dialog && !dialog.open) dialog.showModal();
      }}
      onClose={onClose}
      onKeyDown={(event) => event.key === "?" && event.currentTarget.close()}
    >
      <form method="dialog">
        <h2>Keys</h2>
        <p>
          Just type to add a layer after the selected one: <code>dense 64 tanh</code>, then Enter.
        </p>
        <button type="submit" aria-label="Close">
          <Icon name="cross" />
        </button>
      </form>
      <div className="key-sections">
        {Object.entries(SECTIONS).map(([title, rows]) => (
          <section key={title}>
            <h3>{title}</h3>
            {rows.map(([label, keys]) => (
              <p key={label}>
                {label} <kbd>{written(keys)}</kbd>
              </p>
            ))}
          </section>
        ))}
      </div>
    </dialog>
  );
}
