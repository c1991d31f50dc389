// The 3D view, in Mol*. A residue's label_seq_id is its position + 1.
"use strict";

class StructureView {
  constructor() {
    this.work = this.start().catch(() => this.say("The 3D view needs WebGL, which this browser has turned off."));
    pointer.on((target, source) => source !== this && this.highlight(target));
  }

  say(message) { $("structure-status").textContent = message; }

  async start() {
    if (!window.molstar) await new Promise((resolve) => $("molstar").addEventListener("load", resolve));
    const viewer = await molstar.Viewer.create($("structure"), {
      extensions: [], layoutIsExpanded: false, layoutShowControls: false, layoutShowRemoteState: false,
      layoutShowLog: false, layoutShowLeftPanel: false, layoutShowSequence: false, volumeStreamingDisabled: true,
      viewportShowControls: false, viewportShowExpand: false, viewportShowSettings: false,
      viewportShowSelectionMode: false, viewportShowAnimation: false, viewportShowTrajectoryControls: false,
      viewportFocusBehavior: "secondary-zoom", viewportBackgroundColor: "#ffffff",
      config: [[molstar.lib.plugin.PluginConfig.Viewport.ShowXR, "never"], [molstar.lib.plugin.PluginConfig.Viewport.ShowIllumination, false]],
    });
    const { plugin } = viewer, { StructureElement, StructureProperties } = molstar.lib.structure;
    const off = { name: "off", params: {} };
    plugin.canvas3d.setProps({
      camera: { manualReset: true, helper: { axes: off } }, postprocessing: { occlusion: off },
      // The usual pink could pass for a domain's colour.
      renderer: { highlightColor: 0xffffff, highlightStrength: 0.35 }, marking: { highlightEdgeColor: 0x000000, edgeScale: 2 },
    });
    new ResizeObserver(() => plugin.handleResize()).observe($("structure"));
    const positionOf = (location) => StructureProperties.residue.label_seq_id(location) - 1;
    const factory = (_, props) => ({
      factory, props, granularity: "group",
      color: (location) => StructureElement.Location.is(location)
        ? parseInt(this.drawn.colourOf(this.drawn.labels[positionOf(location)]).slice(1), 16) : 0xbbbbbb,
    });
    plugin.representation.structure.themes.colorThemeRegistry.add({
      name: "domains", label: "Domains", category: "Domains", factory, isApplicable: () => true,
      getParams: () => ({ version: { type: "value", defaultValue: 0 } }), defaultValues: { version: 0 },
    });
    plugin.behaviors.interaction.hover.subscribe(({ current: { loci } }) => {
      const location = StructureElement.Loci.is(loci) && StructureElement.Loci.getFirstLocation(loci);
      if (location || this.hovering) pointer.set(location ? { positions: [positionOf(location)] } : null, this);
      this.hovering = Boolean(location);
    });
    this.viewer = viewer;
  }

  show(scene) {
    this.wanted = scene;
    this.work = this.work.then(() => this.viewer && this.wanted === scene && this.draw(scene))
      .catch(() => this.say("This chain could not be drawn in 3D."));
  }

  /** A new chain is loaded. New labels only recolour it, so the camera stays where it is. */
  async draw(scene) {
    const { plugin } = this.viewer, loaded = this.drawn?.view === scene.view;
    const colorTheme = { name: "domains", params: { version: (this.version = (this.version ?? 0) + 1) } };
    this.drawn = scene;
    if (loaded) {
      await plugin.build().to(this.cartoon).update((old) => ({ ...old, colorTheme })).commit();
      return;
    }
    await plugin.clear();
    const build = plugin.builders.structure, data = await plugin.builders.data.rawData({ data: scene.view.structure });
    const structure = await build.createStructure(await build.createModel(await build.parseTrajectory(data, "mmcif")));
    this.cartoon = await build.representation.addRepresentation(structure, {
      type: "cartoon", typeParams: { sizeFactor: 0.45, quality: scene.labels.length > 800 ? "low" : "auto" },
      color: colorTheme.name, colorParams: colorTheme.params,
    });
    plugin.canvas3d.commit(true);
    const { center, radius } = structure.data.boundary.sphere, { camera } = plugin.canvas3d;
    const { dirA, dirB, dirC } = molstar.lib.loci.Loci.getPrincipalAxes(molstar.lib.structure.Structure.toStructureElementLoci(structure.data)).boxAxes;
    const along = (axis, length) => axis.map((value) => (value * length) / (Math.hypot(...axis) || 1));
    // Seen along its shortest axis, as in the plot of the principal components.
    const distance = camera.getTargetDistance(Math.max(0.9 * radius, Math.hypot(...dirA) * 0.95, 10));
    const view = Math.hypot(...dirC) > 0.1 ? { up: along(dirB, 1), away: along(dirC, distance) } : { up: [0, 1, 0], away: [0, 0, distance] };
    camera.setState({ target: center, position: center.map((value, i) => value + view.away[i]), up: view.up, radius, radiusMax: 2 * radius }, 0);
    this.say("");
  }

  highlight(target) {
    if (!this.drawn) return;
    const spans = target?.positions?.map((position) => ({ start: position, stop: position + 1 }))
      ?? runsOf(this.drawn.labels).filter((run) => run.label === target?.label);
    const items = spans.map(({ start, stop }) => ({ beg_label_seq_id: start + 1, end_label_seq_id: stop }));
    this.viewer.structureInteractivity({ action: "highlight" });
    if (items.length) this.viewer.structureInteractivity({ action: "highlight", elements: { items } });
  }
}
