import { around, boxOf, type FlowNode } from "./graph";

const MARGIN = 12;

/** A frame around the nodes of each group. */
export function Groups({ nodes }: { nodes: FlowNode[] }) {
  const groups = new Set(nodes.flatMap(({ data }) => data.group ?? []));
  return [...groups].map((group) => {
    const box = around(nodes.filter(({ data }) => data.group === group).map(boxOf));
    const style = {
      left: box.x - MARGIN,
      top: box.y - MARGIN,
      width: box.width + 2 * MARGIN,
      height: box.height + 2 * MARGIN,
    };
    return (
      <div key={group} className="group" style={style} data-testid={`group-${group}`}>
        <span>{group}</span>
      </div>
    );
  });
}
