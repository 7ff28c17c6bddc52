// A click outside a label's input commits it, but a change of page could overtake the edit, and a download would lack
// it. So such a click is held back until the server has the edit.
(() => {
  if (window.holdsClicks) return
  window.holdsClicks = true
  const SENT = 400, LONGEST = 3000 // milliseconds
  let wasOpen = false
  addEventListener("pointerdown", event => {
    wasOpen = document.activeElement.matches(".st-key-label-rows input") && !event.target.closest(".st-key-label-rows")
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
})()
