(classes, lineEnd, received) => {
  const INPUT = ".st-key-label-rows input"
  document.getElementById("label-classes")?.remove()
  const list = document.body.appendChild(Object.assign(document.createElement("datalist"), {id: "label-classes"}))
  list.append(...classes.map(name => new Option(name, name)))

  // The tab holds each edit until the server has it: a reload, or a server that has restarted, would lose it.
  const unsent = () => JSON.parse(sessionStorage.unsentLabels ?? "{}")
  const isNew = ([key, text]) => text !== (window.receivedLabels[key] ?? text) && !text.includes(lineEnd)
  const hold = edits => {
    sessionStorage.unsentLabels = JSON.stringify(Object.fromEntries(Object.entries(edits).filter(isNew)))
  }
  const isFirst = !window.receivedLabels
  window.receivedLabels = received
  hold(unsent())
  if (!isFirst) return

  const edited = new WeakSet()
  addEventListener("input", ({target}) => {
    if (!target.matches(INPUT)) return
    edited.add(target)
    hold({...unsent(), [target.closest("[class*=st-key-label-]").className.match(/label-\d+-\w+/)[0]]: target.value})
  })
  const enter = (input, text) => {
    input.focus()
    input.select()
    document.execCommand("insertText", false, text)
    setTimeout(() => input.blur())
  }
  setInterval(() => {
    if (document.activeElement.matches("input")) return
    for (const [key, text] of Object.entries(unsent())) {
      const input = document.querySelector(`[class*=st-key-${key}-] input:enabled`)
      if (input && !edited.has(input) && input.value !== text) return enter(input, text)
    }
  }, 250)

  addEventListener("focusin", ({target}) => {
    if (target.matches(INPUT) && document.querySelector("#label-classes option")) target.setAttribute("list", list.id)
  })

  // A column of labels goes to the server as the text of one input.
  addEventListener("paste", event => {
    const lines = event.clipboardData.getData("text").trimEnd().split(/\r\n?|\n/)
    if (!event.target.matches(INPUT) || lines.length < 2) return
    event.preventDefault()
    enter(event.target, lines.join(lineEnd))
  }, true)

  // A click outside an input commits it, but a change of page could overtake the edit, and a download would lack it.
  // So such a click is held back until the server has the edit.
  const SENT = 400, LONGEST = 3000 // milliseconds
  let wasOpen = false
  addEventListener("pointerdown", event => {
    wasOpen = document.activeElement.matches(INPUT) && !event.target.closest(".st-key-label-rows")
  }, true)
  addEventListener("click", async event => {
    const control = event.target.closest("a, button"), waits = wasOpen && control
    wasOpen = false
    if (!waits) return
    event.preventDefault()
    event.stopPropagation()
    const began = Date.now(), busy = () => !document.querySelector("[data-test-script-state=notRunning]")
    do await new Promise(done => setTimeout(done, SENT))
    while (busy() && Date.now() - began < LONGEST)
    control.click()
  }, true)
}
