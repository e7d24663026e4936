import "@xyflow/react/base.css";
import "./styles/canvas.css";
import "./styles/card.css";
import "./styles/wire.css";
import "./styles/tools.css";
import "./styles/overlays.css";

import { ReactFlowProvider } from "@xyflow/react";
import { createRoot } from "react-dom/client";
import { Canvas } from "./Canvas";
import { foresee } from "./foresee";
import { Outbox } from "./outbox";
import type { Drawing, Gesture, Parcel, Reply } from "./wire";

type Mount = {
  data: Reply;
  parentElement: ShadowRoot;
  setStateValue: (name: "outbox", value: Parcel) => void;
};

// Streamlit remounts a component whenever the page shifts around it. These outlive every mount,
// so that neither the view nor a gesture is lost.
const host = document.createElement("div");
const root = createRoot(host);
const outbox = new Outbox();
const otherTabs = new BroadcastChannel("graphbuilder");
let drawing: Drawing | undefined;
let newest: Reply["stamp"] | undefined;

/** Streamlit calls this for each reply, though not always in the order in which they came. */
export default function mount({ data, parentElement, setStateValue }: Mount) {
  if (newest?.server === data.stamp.server && newest.number > data.stamp.number) return () => {};
  newest = data.stamp;
  if (host.parentNode !== parentElement) parentElement.append(host);
  const { project, revision } = data.drawing;
  if (drawing?.project === project && drawing.revision !== revision) {
    otherTabs.postMessage({ project, revision });
  }
  drawing = data.drawing;
  outbox.receive(data, (parcel) => setStateValue("outbox", parcel));
  draw();

  // It calls this on unmounting, but also for a reply that a newer one has overtaken.
  return () => {
    if (!host.isConnected) outbox.close();
  };
}

function send(gesture: Gesture) {
  if (!drawing || !host.isConnected) return;
  const { selection } = foresee(drawing, outbox.pending);
  outbox.send({ project: drawing.project, gesture, selection });
  draw();
}

function draw() {
  if (!drawing) return;
  const { pending } = outbox;
  root.render(
    <ReactFlowProvider key={drawing.project}>
      <Canvas sketch={foresee(drawing, pending)} pending={pending.length} send={send} />
    </ReactFlowProvider>,
  );
}

// Another tab, or another program, may have changed the project.
const look = () => outbox.pending.length === 0 && send({ kind: "look" });
addEventListener("focus", look);
otherTabs.onmessage = ({ data }) => {
  if (data.project === drawing?.project && data.revision !== drawing?.revision) look();
};

host.addEventListener("pointerdown", () => outbox.hold(true), true);
for (const ending of ["pointerup", "pointercancel", "blur", "contextmenu"]) {
  // After the events that end a drag, so that one parcel holds all of it.
  addEventListener(
    ending,
    (event) => {
      if (ending !== "blur" || event.target === window) setTimeout(() => outbox.hold(false));
    },
    true,
  );
}
