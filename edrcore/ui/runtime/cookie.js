(name, secret, lifetime) => {
  const held = document.cookie.match(`(?:^|; )${name}=([0-9a-f]{64})(?:;|$)`)?.[1] ?? secret
  const secure = location.protocol === "https:" ? "; Secure" : ""
  document.cookie = `${name}=${held}; Path=/; SameSite=Strict${lifetime}${secure}`
  // Two tabs that open at once are given two secrets, and the later takes the earlier's. It tries only once, since a
  // proxy may keep cookies from the server.
  if (held !== secret && !sessionStorage.getItem(name)) {
    sessionStorage.setItem(name, "reloaded")
    location.reload()
  }
}
