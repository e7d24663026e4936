import {
  Background,
  MiniMap,
  type MiniMapNodeProps,
  ReactFlow,
  useReactFlow,
  useViewportStore,
  ViewportPortal,
} from "@xyflow/react";
import { type MouseEvent, type PointerEvent, useRef, useState } from "react";
import { DraftCard } from "./Card";
import { ByItsStart, Lit, Opening, Sending } from "./contexts";
import { Frames } from "./Frames";
import type { Sketch } from "./foresee";
import { centredOn, type FlowNode } from "./graph";
import { Icon } from "./Icon";
import { KeyList } from "./KeyList";
import { LayerNode } from "./LayerNode";
import { LayerWire } from "./LayerWire";
import { LooseWire } from "./LooseWire";
import { Palette, type PaletteActions } from "./Palette";
import { Picker } from "./Picker";
import { ProblemList } from "./Problems";
import { addPrompt } from "./prompts";
import { Toolbar } from "./Toolbar";
import { useCommands } from "./useCommands";
import { useDrops } from "./useDrops";
import { useGraph } from "./useGraph";
import { useKeys } from "./useKeys";
import { usePrompt } from "./usePrompt";
import { useStable } from "./useStable";
import { useView, ZOOM } from "./useView";
import type { Point, Send } from "./wire";

const MODIFIERS = ["Shift", "Control", "Meta"];
/** Below this zoom, a card shows only its name and shape, in larger letters. */
const FAR = 0.68;

const FLOW = {
  nodeTypes: { card: LayerNode },
  edgeTypes: { wire: LayerWire },
  connectionLineComponent: LooseWire,
  connectionRadius: 0,
  connectOnClick: false,
  reconnectRadius: 9,
  // `onConnectEnd` does the work, but React Flow shows no grips without this.
  onReconnect: () => {},
  nodeDragThreshold: 2,
  minZoom: ZOOM.min,
  maxZoom: ZOOM.max,
  zoomOnDoubleClick: false,
  elevateEdgesOnSelect: false,
  multiSelectionKeyCode: MODIFIERS,
  // The keys are ours. React Flow would listen on the whole page, and stop Tab at every card.
  deleteKeyCode: null,
  panActivationKeyCode: null,
  disableKeyboardA11y: true,
  nodesFocusable: false,
  edgesFocusable: false,
};

type Props = { sketch: Sketch; pending: number; send: Send };

export function Canvas({ sketch, pending, send }: Props) {
  const frame = useRef<HTMLDivElement>(null);
  const stage = useRef<HTMLDivElement>(null);
  const pointer = useRef<Point>(undefined);
  const [helping, setHelping] = useState(false);
  const [hovered, setHovered] = useState<string[]>([]);
  const flow = useReactFlow();
  const isFar = useViewportStore(({ transform }) => transform[2] < FAR);

  const { nodes, wires, onNodesChange, onWiresChange, drag } = useGraph(sketch, send);
  const view = useView(nodes, sketch.selection, pending);
  const prompt = usePrompt(stage);
  const parts = { sketch, send, nodes, wires, view, prompt, pointer, frame, stage };
  const drops = useDrops(parts);
  const { commands, find, landing } = useCommands({ ...parts, showHelp: () => setHelping(true) });
  useKeys(frame, { commands, send, find });

  const holdFocus = () => frame.current?.focus({ preventScroll: true });
  const rename = () => run(commands.rename);
  const palette = useStable<PaletteActions>({
    pick(entry, words) {
      send({ kind: "add", entry: entry.key, words, ...landing });
      holdFocus();
    },
    drag: drops.dragEntry,
    drop: drops.dropEntry,
  });

  // React Flow draws every card again when one of these changes.
  const handlers = useStable({
    onNodeDrag: drops.dragCard,
    onNodeDragStop: drops.dropCard,
    onConnectEnd: drops.dropWire,
    onReconnectStart: drops.liftStart,
    // React Flow leaves a wider selection as it is, for the sake of a drag.
    onNodeClick: ({ shiftKey, ctrlKey, metaKey }: MouseEvent, { id }: FlowNode) => {
      const isWider = (sketch.selection?.length ?? 2) > 1;
      if (isWider && !(shiftKey || ctrlKey || metaKey)) send({ kind: "select", cards: [id] });
    },
    onNodeMouseEnter: (_: MouseEvent, { data }: FlowNode) =>
      data.shared.length > 0 && setHovered(data.shared),
    onNodeMouseLeave: () => hovered.length > 0 && setHovered([]),
    onNodeDoubleClick: (_: MouseEvent, { data }: FlowNode) =>
      data.folded ? send({ kind: "fold" }) : rename(),
    onNodeContextMenu: (_: MouseEvent, { id, selected }: FlowNode) =>
      selected || send({ kind: "select", cards: [id] }),
    // After the render in which a right click has selected its card.
    showMenu: () => run(commands.menu),
  });
  const { showMenu, ...flowHandlers } = handlers;

  function onPointerDown({ target, pointerId }: PointerEvent) {
    if (!(target instanceof Element)) return;
    if (!target.closest(".picker, .key-list, input")) holdFocus();
    // React Flow listens on the shadow root, and would miss a wire let go outside the canvas.
    if (target.matches(".port, .react-flow__edgeupdater")) target.setPointerCapture(pointerId);
  }

  function onDoubleClick({ target, clientX: x, clientY: y }: MouseEvent) {
    if (!(target instanceof Element && target.matches(".react-flow__pane"))) return;
    const point = flow.screenToFlowPosition({ x, y });
    const here = { position: centredOn(point), sources: [], port: null, between: false };
    prompt.open(addPrompt(sketch, send, here), point);
  }

  const lit = [...hovered, ...nodes.flatMap(({ selected, data }) => (selected ? data.shared : []))];
  return (
    <div
      ref={frame}
      className="canvas"
      role="application"
      aria-label="Model canvas. Press ? for its keys."
      // biome-ignore lint/a11y/noNoninteractiveTabindex: the whole canvas is one stop for Tab.
      tabIndex={0}
      data-testid="canvas"
      data-pending={pending}
      // Streamlit takes `r` and `c` for itself, but React Flow watches the window for modifiers.
      onKeyDown={(event) => MODIFIERS.includes(event.key) || event.stopPropagation()}
      onPointerDownCapture={onPointerDown}
    >
      <Palette entries={sketch.palette} actions={palette} />
      <Sending value={send}>
        <div ref={stage} className="stage" data-fitted={view.fitted} data-far={isFar}>
          <Lit value={JSON.stringify(lit)}>
            <Opening value={drops.opening}>
              <ByItsStart value={drops.byItsStart}>
                <ReactFlow
                  {...FLOW}
                  {...flowHandlers}
                  nodes={nodes}
                  edges={wires}
                  onNodesChange={onNodesChange}
                  onEdgesChange={onWiresChange}
                  onDoubleClick={onDoubleClick}
                  onContextMenu={(event) => {
                    event.preventDefault();
                    setTimeout(showMenu);
                  }}
                  onPointerMove={({ clientX: x, clientY: y }) => {
                    pointer.current = { x, y };
                  }}
                  onPointerLeave={({ relatedTarget }) => {
                    const isOverMenu =
                      relatedTarget instanceof Element && relatedTarget.closest(".picker");
                    if (!isOverMenu) pointer.current = undefined;
                  }}
                >
                  <Background gap={16} size={1.25} />
                  {nodes.length > 0 && <Overview />}
                  <ViewportPortal>
                    <Frames nodes={nodes} send={send} drag={drag} onRename={rename} />
                    {sketch.drafts.map(({ key, entry, position: { x, y } }) => {
                      const { name = "", family = "" } =
                        sketch.palette.find((known) => known.key === entry) ?? {};
                      const style = { left: x, top: y };
                      return <DraftCard key={key} name={name} family={family} style={style} />;
                    })}
                  </ViewportPortal>
                </ReactFlow>
              </ByItsStart>
            </Opening>
          </Lit>
          {nodes.length + sketch.drafts.length === 0 ? (
            <Invitation />
          ) : (
            <ProblemList problems={sketch.problems} />
          )}
          <Toolbar commands={commands} />
          {prompt.shown && (
            <Picker
              key={prompt.shown.serial}
              prompt={prompt.shown.prompt}
              style={prompt.shown.style}
              onClose={() => {
                prompt.close();
                holdFocus();
              }}
            />
          )}
        </div>
      </Sending>
      {helping && <KeyList onClose={() => setHelping(false)} />}
    </div>
  );
}

const run = (command: (() => void) | false) => command !== false && command();
const familyOf = ({ data }: FlowNode) => data.family;

function Speck({ x, y, width, height, className, selected }: MiniMapNodeProps) {
  return (
    <rect {...{ x, y, width, height }} rx={12} data-family={className} data-selected={selected} />
  );
}

function Overview() {
  const size = { width: 112, height: 80 };
  return (
    <MiniMap
      {...size}
      pannable
      zoomable
      ariaLabel="Minimap"
      nodeClassName={familyOf}
      nodeComponent={Speck}
    />
  );
}

function Invitation() {
  return (
    <div className="invitation">
      <Icon name="tidy" />
      <strong>Drag an Input here to begin</strong>
      <p>
        Or just type <code>input</code> and Enter, then <code>dense 64</code>. Each layer is wired
        after the last. <code>?</code> lists the keys.
      </p>
    </div>
  );
}
