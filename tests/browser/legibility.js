// Every piece of text on the page: its colours, and whether anything cuts it off.
() => {
  const canvas = new OffscreenCanvas(1, 1).getContext("2d", {willReadFrequently: true})
  const ancestors = element => element ? [element, ...ancestors(element.parentElement)] : []
  // The canvas does the compositing, and so takes a colour in any notation.
  const paint = layers => {
    for (const [colour, opacity] of [["white", 1], ...layers]) {
      Object.assign(canvas, {fillStyle: colour, globalAlpha: opacity}).fillRect(0, 0, 1, 1)
    }
    return [...canvas.getImageData(0, 0, 1, 1).data].slice(0, 3)
  }
  const covers = (element, box) => {
    const edge = element.getBoundingClientRect(), middle = (box.top + box.bottom) / 2
    return element.matches(".stApp") || (edge.top <= middle && middle <= edge.bottom)
  }
  const cuts = (element, box) => {
    const style = getComputedStyle(element), edge = element.getBoundingClientRect()
    const across = style.overflowX !== "visible" && (box.left < edge.left - 1 || box.right > edge.right + 1)
    const leading = box.height / 4 // a line is taller than its letters
    const down = style.overflowY === "hidden" && (box.top + leading < edge.top || box.bottom - leading > edge.bottom)
    return across || down
  }

  const found = [], walker = document.createTreeWalker(document.querySelector(".stApp"), NodeFilter.SHOW_TEXT)
  while (walker.nextNode()) {
    const text = walker.currentNode.data.trim(), element = walker.currentNode.parentElement
    const unseen = ".katex-mathml, [data-collapsed=true], [data-testid=stDataFrame], :disabled"
    if (!text || element.closest(unseen) || !element.checkVisibility({opacityProperty: true, visibilityProperty: true})) continue
    const range = new Range()
    range.selectNode(walker.currentNode)
    const box = range.getBoundingClientRect(), line = ancestors(element), styles = line.map(each => getComputedStyle(each))
    if (!box.width || styles.some(style => style.clip !== "auto" || style.clipPath.startsWith("inset"))) continue
    const within = line.slice(0, line.findIndex(each => each.matches("[data-testid=stMain], [data-testid=stSidebarContent], .stApp")) + 1)
    const behind = line.filter(each => covers(each, box)).map(each => [getComputedStyle(each).backgroundColor, 1]).reverse()
    const opacity = styles.reduce((product, style) => product * style.opacity, 1)
    const ink = element instanceof SVGElement ? styles[0].fill : styles[0].color
    const icon = element.matches("[data-testid*=Icon], [role=img]")
    found.push({text, icon, ink: paint([...behind, [ink, opacity]]), behind: paint(behind), cut: within.some(each => cuts(each, box))})
  }
  return found
}
