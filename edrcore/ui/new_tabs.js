// A click on a link to another page stays in the visit, which knows its data and settings. A new tab or a copied link
// has only the link's address, so that gets them from this page's address just before it is used.
sharedNames => {
  if (window.completesLinks) return
  window.completesLinks = true
  const complete = event => {
    const link = event.target.closest?.("[data-testid=stPageLink-NavLink], [data-testid=stSidebarNavLink]")
    if (!link || link.target) return
    if (link.getAttribute("href") !== link.completed) link.given = link.getAttribute("href") ?? ""
    const [page, query] = link.given.split("?")
    const address = new URL(page || ".", location.href) // the home page's is empty, which would mean this page
    const shared = [...new URLSearchParams(location.search)].filter(([name]) => sharedNames.includes(name))
    address.search = query || new URLSearchParams(shared)
    link.href = link.completed = address.href
  }
  for (const type of ["pointerdown", "focusin"]) addEventListener(type, complete, true)
}
