// A chain in Mol*, with other coordinates laid over it. A residue's label_seq_id is its position + 1.

const OFF = { name: "off", params: {} };
// Mol* smooths edges by drawing a scene up to 16 times, which freezes a page that has no graphics
// card. Its edge filter, which stays on, does nearly as well.
const DRAWN_ONCE = { multiSample: { mode: "off" } };
const QUIET = [
  "layoutIsExpanded",
  "layoutShowControls",
  "layoutShowRemoteState",
  "layoutShowLog",
  "layoutShowLeftPanel",
  "layoutShowSequence",
  "viewportShowControls",
  "viewportShowExpand",
  "viewportShowSettings",
  "viewportShowSelectionMode",
  "viewportShowAnimation",
  "viewportShowTrajectoryControls",
];

const positionOf = (location) =>
  molstar.lib.structure.StructureProperties.residue.label_seq_id(location) - 1;

export class Molecule {
  /** @param {HTMLElement} root @param {(position: number | undefined) => void} onHover */
  static async create(root, onHover) {
    const script = document.getElementById("molstar");
    if (!window.molstar) await new Promise((resolve) => script?.addEventListener("load", resolve));
    const options = { ...Object.fromEntries(QUIET.map((name) => [name, false])), extensions: [] };
    const viewer = await molstar.Viewer.create(root, {
      ...options,
      viewportFocusBehavior: "disabled",
      viewportBackgroundColor: "#ffffff",
    });
    return new Molecule(root, viewer, onHover);
  }

  constructor(root, viewer, onHover) {
    const { plugin } = viewer;
    const { StructureElement } = molstar.lib.structure;
    this.root = root;
    this.viewer = viewer;
    this.plugin = plugin;
    plugin.canvas3d.setProps({
      camera: { manualReset: true, helper: { axes: OFF } },
      cameraFog: OFF,
      ...DRAWN_ONCE,
      postprocessing: { occlusion: OFF },
      // The usual pink could pass for a domain's colour.
      renderer: { highlightColor: 0xffffff, highlightStrength: 0.35 },
      marking: { highlightEdgeColor: 0x000000, edgeScale: 2 },
    });
    new ResizeObserver(() => plugin.handleResize()).observe(root);
    const factory = (_, props) => ({
      factory,
      props,
      granularity: "group",
      color: (at) =>
        StructureElement.Location.is(at)
          ? Number.parseInt(props.colours[positionOf(at)].slice(1), 16)
          : 0xbbbbbb,
    });
    plugin.representation.structure.themes.colorThemeRegistry.add({
      name: "domains",
      label: "Domains",
      category: "Domains",
      factory,
      isApplicable: () => true,
      getParams: () => ({ colours: { type: "value", defaultValue: [] } }),
      defaultValues: { colours: [] },
    });
    let hovering = false;
    plugin.behaviors.interaction.hover.subscribe(({ current: { loci } }) => {
      const location =
        StructureElement.Loci.is(loci) && StructureElement.Loci.getFirstLocation(loci);
      const own = location && location.structure.model === this.chain?.structure.data.model;
      if (own || hovering) onHover(own ? positionOf(location) : undefined);
      hovering = Boolean(own);
    });
  }

  /** Every model of an mmCIF text. @param {string[]} colours by position */
  async add(text, colours, sizeFactor) {
    const build = this.plugin.builders.structure;
    const data = await this.plugin.builders.data.rawData({ data: text });
    const trajectory = await build.parseTrajectory(data, "mmcif");
    let last;
    for (let modelIndex = 0; modelIndex < trajectory.data.frameCount; modelIndex += 1) {
      const structure = await build.createStructure(
        await build.createModel(trajectory, { modelIndex }),
      );
      const typeParams = { sizeFactor, quality: colours.length > 800 ? "low" : "auto" };
      const cartoon = await build.representation.addRepresentation(structure, {
        type: "cartoon",
        typeParams,
        color: "domains",
        colorParams: { colours },
      });
      last = { data, structure, cartoon };
    }
    return last;
  }

  async load(text, colours) {
    await this.plugin.clear();
    this.overlay = undefined;
    this.chain = await this.add(text, colours, 0.45);
    this.frame();
  }

  /** The camera stays where it is. */
  async recolour(colours, alpha) {
    const change = (old) => ({
      ...old,
      type: { ...old.type, params: { ...old.type.params, alpha } },
      colorTheme: { name: "domains", params: { colours } },
    });
    await this.plugin.build().to(this.chain?.cartoon).update(change).commit();
  }

  async layOver(text, colours) {
    if (this.overlay) await this.plugin.build().delete(this.overlay.data).commit();
    this.overlay = text ? await this.add(text, colours, 0.3) : undefined;
  }

  /** Seen along its shortest axis, from just far enough that all of it is in view. */
  frame() {
    const { loci, structure } = molstar.lib;
    const { canvas3d } = this.plugin;
    const data = this.chain?.structure.data;
    canvas3d.commit(true);
    const { origin, dirA, dirB, dirC } = loci.Loci.getPrincipalAxes(
      structure.Structure.toStructureElementLoci(data),
    ).boxAxes;
    const [long, wide, deep] = [dirA, dirB, dirC].map((axis) => Math.hypot(...axis));
    const slope = Math.tan(canvas3d.camera.state.fov / 2);
    const aspect = this.root.clientWidth / this.root.clientHeight || 1;
    const distance = Math.max(long / aspect + 6, wide + 6) / slope + deep;
    const [up, away] =
      deep > 0.1
        ? [dirB.map((v) => v / wide), dirC.map((v) => v / deep)]
        : [
            [0, 1, 0],
            [0, 0, 1],
          ];
    const position = origin.map((value, axis) => value + distance * away[axis]);
    const radius = 3 * data.boundary.sphere.radius + 10;
    canvas3d.camera.setState(
      { target: [...origin], position, up, radius, radiusMax: 2 * radius },
      0,
    );
  }

  /** @param {{start: number, stop: number}[]} spans */
  highlight(spans) {
    const items = spans.map(({ start, stop }) => ({
      beg_label_seq_id: start + 1,
      end_label_seq_id: stop,
    }));
    this.viewer.structureInteractivity({ action: "highlight" });
    if (items.length)
      this.viewer.structureInteractivity({ action: "highlight", elements: { items } });
  }

  /** @returns {Promise<HTMLImageElement>} */
  async picture(width, height) {
    const helper = this.plugin.helpers.viewportScreenshot;
    helper.behaviors.values.next({
      ...helper.values,
      axes: OFF,
      resolution: { name: "custom", params: { width, height } },
    });
    helper.imagePass.setProps(DRAWN_ONCE);
    const image = Object.assign(new Image(), { src: await helper.getImageDataUri() });
    await image.decode();
    return image;
  }
}
