import {
  Background,
  type OnConnectEnd,
  ReactFlow,
  useReactFlow,
  ViewportPortal,
} from "@xyflow/react";
import { type KeyboardEvent, useRef } from "react";
import { aim } from "./aim";
import { DraftCard } from "./Card";
import type { Sketch } from "./foresee";
import { Groups } from "./Groups";
import { boxOf, CARD } from "./graph";
import { Icon } from "./Icon";
import { type Commands, commandFor } from "./keys";
import { LayerNode } from "./LayerNode";
import { CutWire, LayerWire } from "./LayerWire";
import { LooseWire } from "./LooseWire";
import { rounded, spotForNewNode, tidy } from "./layout";
import { Palette } from "./Palette";
import { Toolbar } from "./Toolbar";
import { useGraph } from "./useGraph";
import { GLIDE, useView, ZOOM } from "./useView";
import type { Point, Send, WireEnd } from "./wire";

const NODE_TYPES = { layer: LayerNode };
const WIRE_TYPES = { wire: LayerWire };
const MODIFIERS = ["Shift", "Control", "Meta"];

type Props = { sketch: Sketch; pending: number; send: Send };

export function Canvas({ sketch, pending, send }: Props) {
  const frame = useRef<HTMLDivElement>(null);
  const stage = useRef<HTMLDivElement>(null);
  const flow = useReactFlow();
  const { nodes, wires, onNodesChange, onWiresChange } = useGraph(sketch, send);
  const view = useView(nodes, sketch);

  // The keys work only while the focus is inside, and it is lost if the element holding it goes.
  const holdFocus = () => frame.current?.focus({ preventScroll: true });

  function remove(nodes: string[], wires: WireEnd[]) {
    holdFocus();
    send({ kind: "remove", nodes, wires: wires.map(({ target, index }) => ({ target, index })) });
  }

  function addInView(type: string) {
    const drafts = sketch.drafts.map(({ position }) => ({ ...position, ...CARD }));
    const selected = nodes.find((node) => node.id === sketch.selected);
    const startsABranch = sketch.palette.some((entry) => entry.type === type && entry.starts);
    const anchor = startsABranch ? undefined : selected ? boxOf(selected) : drafts.at(-1);
    const position = spotForNewNode([...nodes.map(boxOf), ...drafts], view.visible(), anchor);
    send({ kind: "add", type, position });
  }

  function addAt(type: string, pointer: Point) {
    const area = stage.current?.getBoundingClientRect();
    if (!area || pointer.x < area.left || pointer.x > area.right) return;
    if (pointer.y < area.top || pointer.y > area.bottom) return;
    const { x, y } = flow.screenToFlowPosition(pointer);
    const position = rounded({ x: x - CARD.width / 2, y: y - CARD.height / 2 });
    send({ kind: "add", type, position });
  }

  function tidyUp() {
    const positions = tidy(nodes);
    send({ kind: "move", positions });
    const boxes = nodes.map((node) => ({ ...boxOf(node), ...positions[node.id] }));
    view.fit(boxes, GLIDE);
  }

  const dropWire: OnConnectEnd = (_, { fromHandle, to }) => {
    const aimed = fromHandle && to && aim(nodes, fromHandle, to);
    if (aimed && "link" in aimed) send({ kind: "connect", ...aimed.link });
  };

  const selectedNodes = nodes.filter((node) => node.selected).map((node) => node.id);
  const selectedWires = wires.filter((wire) => wire.selected).map((wire) => wire.data);
  const anySelected = selectedNodes.length + selectedWires.length > 0;
  const commands: Commands = {
    undo: sketch.can_undo && (() => send({ kind: "undo" })),
    redo: sketch.can_redo && (() => send({ kind: "redo" })),
    remove: anySelected && (() => remove(selectedNodes, selectedWires)),
    tidy: nodes.length > 0 && tidyUp,
    fit: nodes.length > 0 && (() => view.fit(nodes.map(boxOf), GLIDE)),
    zoomIn: () => flow.zoomIn(GLIDE),
    zoomOut: () => flow.zoomOut(GLIDE),
  };

  function onKeyDown(event: KeyboardEvent) {
    // Streamlit takes `r` and `c` for itself, but React Flow watches the window for modifiers.
    if (!MODIFIERS.includes(event.key)) event.stopPropagation();
    const name = commandFor(event);
    if (!name) return;
    event.preventDefault();
    holdFocus();
    if (commands[name]) commands[name]();
  }

  return (
    <div
      ref={frame}
      className="canvas"
      role="application"
      aria-label="Model canvas"
      tabIndex={-1}
      data-testid="canvas"
      data-pending={pending}
      onKeyDown={onKeyDown}
      onPointerDownCapture={holdFocus}
    >
      <Palette entries={sketch.palette} onPick={addInView} onDrop={addAt} />
      <div ref={stage} className="stage" data-fitted={view.fitted}>
        <CutWire value={(wire) => remove([], [wire])}>
          <ReactFlow
            nodes={nodes}
            edges={wires}
            nodeTypes={NODE_TYPES}
            edgeTypes={WIRE_TYPES}
            onNodesChange={onNodesChange}
            onEdgesChange={onWiresChange}
            onConnectEnd={dropWire}
            connectionLineComponent={LooseWire}
            connectionRadius={0}
            connectOnClick={false}
            nodeDragThreshold={2}
            minZoom={ZOOM.min}
            maxZoom={ZOOM.max}
            zoomOnDoubleClick={false}
            elevateEdgesOnSelect={false}
            // React Flow would listen for these on the whole page, among Streamlit's widgets.
            deleteKeyCode={null}
            panActivationKeyCode={null}
          >
            <Background gap={16} size={1.25} />
            <ViewportPortal>
              <Groups nodes={nodes} />
              {sketch.drafts.map(({ key, type, position }) => (
                <DraftCard
                  key={key}
                  type={type}
                  family={sketch.palette.find((entry) => entry.type === type)?.family ?? ""}
                  style={{ left: position.x, top: position.y }}
                />
              ))}
            </ViewportPortal>
          </ReactFlow>
        </CutWire>
        {sketch.nodes.length + sketch.drafts.length === 0 && <Invitation />}
        <Toolbar commands={commands} />
      </div>
    </div>
  );
}

function Invitation() {
  return (
    <div className="invitation">
      <Icon name="tidy" />
      <strong>Drag a layer here to begin</strong>
      <p>Then draw a wire from the dot under one layer to the next layer.</p>
    </div>
  );
}
