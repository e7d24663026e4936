import "@xyflow/react/base.css";
import "./styles/canvas.css";
import "./styles/card.css";
import "./styles/wire.css";
import "./styles/tools.css";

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
let drawing: Drawing;

/** Streamlit calls this for each new reply, and calls what it returns only on unmounting. */
export default function mount({ data, parentElement, setStateValue }: Mount) {
  if (host.parentNode !== parentElement) parentElement.append(host);
  outbox.receive(data, (parcel) => setStateValue("outbox", parcel));
  drawing = data.drawing;
  draw();

  return () => {
    if (host.parentNode !== parentElement) return;
    host.remove();
    outbox.close();
  };
}

function draw() {
  const { project } = drawing;
  const { pending } = outbox;
  const send = (gesture: Gesture) => {
    outbox.send(project, gesture);
    draw();
  };
  root.render(
    <ReactFlowProvider key={project}>
      <Canvas sketch={foresee(drawing, pending)} pending={pending.length} send={send} />
    </ReactFlowProvider>,
  );
}
