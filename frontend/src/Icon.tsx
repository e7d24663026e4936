const PATHS = {
  undo: "M5.5 3 2.5 6l3 3M2.5 6h7.25a3.5 3.5 0 0 1 0 7H7",
  redo: "m10.5 3 3 3-3 3m3-3H6.25a3.5 3.5 0 0 0 0 7H9",
  remove: "M2.5 4.5h11M6 4.5v-2h4v2m-6 0 .6 9h6.8l.6-9M6.75 7.25v3.5m2.5-3.5v3.5",
  tidy: "M5.5 2h5v3.5h-5zM1.5 10.5h5V14h-5zm8 0h5V14h-5zM8 5.5V8m-4 2.5V8h8v2.5",
  fit: "M2.5 6V2.5H6m4 0h3.5V6m0 4v3.5H10m-4 0H2.5V10",
  zoomIn: "M3.5 8h9M8 3.5v9",
  zoomOut: "M3.5 8h9",
  menu: "M3 4.5h10M3 8h10M3 11.5h10",
  help: "M5.5 5.75a2.5 2.5 0 1 1 3.75 2.15C8.5 8.35 8 8.8 8 9.75m0 2.75v.01",
  fold: "m4.5 2.75 3.5 3.5 3.5-3.5m-7 10.5L8 9.75l3.5 3.5",
  mend: "M9 1.75 3.5 9h4l-.5 5.25L12.5 7h-4z",
  block: "M2.5 6.5h11v7h-11zM4 4.25h8M5.5 2h5",
  cross: "m5 5 6 6m0-6-6 6",
  link: "M6.5 11H5a3 3 0 0 1 0-6h1.5m3 0H11a3 3 0 0 1 0 6H9.5M5.75 8h4.5",
  problem: "M8 2.25 14.25 13.25H1.75zM8 6.5v3m0 1.85v.01",
  head: "M8 2.25a5.75 5.75 0 1 0 0 11.5 5.75 5.75 0 0 0 0-11.5zM8 6a2 2 0 1 0 0 4 2 2 0 0 0 0-4z",
  waiting: "M8 2.25a5.75 5.75 0 1 0 0 11.5 5.75 5.75 0 0 0 0-11.5zM8 5v3l2 1.5",
  unused: "M8 2.25a5.75 5.75 0 1 0 0 11.5 5.75 5.75 0 0 0 0-11.5zM4 12l8-8",
  input: "M8 2.5v7M5 6.75l3 3 3-3M2.75 10.5v3h10.5v-3",
  core: "M8 2.5 14 6 8 9.5 2 6zM2 10l6 3.5 6-3.5",
  shape: "M2.5 2.5h11v11h-11zM2.5 8h11M8 2.5v11",
  merge: "M3.5 2.5C3.5 7 8 5.5 8 10m4.5-7.5C12.5 7 8 5.5 8 10v3.5",
  activation: "M2 12h6l6-8.5",
  window: "M2.5 2.5h11v11h-11zM5 5h4v4H5z",
  sequence: "M2 8h12m-3-3 3 3-3 3M4 5.5v5m3-5v5",
  chance: "M2.5 2.5h11v11h-11zM5.5 5.5v.01M8 8v.01m2.5 2.5v.01",
  bell: "M1.5 12.5c4 0 3.5-9 6.5-9s2.5 9 6.5 9",
  layer: "M8 2l5.25 3v6L8 14l-5.25-3V5z",
};

type Name = keyof typeof PATHS;

const FAMILIES = new Map<string, Name>([
  ["Input", "input"],
  ["Core", "core"],
  ["Shape", "shape"],
  ["Merge", "merge"],
  ["Activation", "activation"],
  ["Regularize", "chance"],
  ["Augment", "chance"],
  ["Normalize", "bell"],
  ["Convolution", "window"],
  ["Pooling", "window"],
  ["Sequence", "sequence"],
  ["Resize", "fit"],
  ["Blocks", "block"],
  ["Your blocks", "block"],
]);

export function Icon({ name }: { name: Name }) {
  return (
    <svg className="icon" viewBox="0 0 16 16" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}

export function FamilyIcon({ family }: { family: string }) {
  return (
    <span className="family-icon">
      <Icon name={FAMILIES.get(family) ?? "layer"} />
    </span>
  );
}
