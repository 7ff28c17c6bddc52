// A click outside an open cell commits it, but Streamlit sends the edit a moment later. A change of page would lose it,
// and a download would lack it. So such a click is held back until the server has the edit.
(() => {
  if (window.holdsClicks) return
  window.holdsClicks = true
  const SENT = 400, LONGEST = 3000 // milliseconds
  let wasOpen = false
  addEventListener("pointerdown", event => {
    const cell = document.querySelector("#portal :is(textarea, input)")
    wasOpen = Boolean(cell) && !event.target.closest("#portal")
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
