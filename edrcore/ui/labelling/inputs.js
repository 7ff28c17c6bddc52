(classes, lineEnd) => {
  const INPUT = ".st-key-label-rows input"
  document.getElementById("label-classes")?.remove()
  const list = document.body.appendChild(Object.assign(document.createElement("datalist"), {id: "label-classes"}))
  list.append(...classes.map(name => new Option(name, name)))
  if (window.watchesLabels) return
  window.watchesLabels = true

  addEventListener("focusin", ({target}) => {
    if (target.matches(INPUT) && document.querySelector("#label-classes option")) target.setAttribute("list", list.id)
  })

  // A column of labels goes to the server as the text of one input.
  addEventListener("paste", event => {
    const lines = event.clipboardData.getData("text").trimEnd().split(/\r\n?|\n/)
    if (!event.target.matches(INPUT) || lines.length < 2) return
    event.preventDefault()
    event.target.select()
    document.execCommand("insertText", false, lines.join(lineEnd))
    setTimeout(() => event.target.blur())
  }, true)

  // A click outside an input commits it, but a change of page could overtake the edit, and a download would lack it.
  // So such a click is held back until the server has the edit.
  const SENT = 400, LONGEST = 3000 // milliseconds
  let wasOpen = false
  addEventListener("pointerdown", event => {
    wasOpen = document.activeElement.matches(INPUT) && !event.target.closest(".st-key-label-rows")
  }, true)
  addEventListener("click", async event => {
    const control = event.target.closest("a, button"), hold = wasOpen && control
    wasOpen = false
    if (!hold) return
    event.preventDefault()
    event.stopPropagation()
    const began = Date.now(), busy = () => !document.querySelector("[data-test-script-state=notRunning]")
    do await new Promise(done => setTimeout(done, SENT))
    while (busy() && Date.now() - began < LONGEST)
    control.click()
  }, true)
}
