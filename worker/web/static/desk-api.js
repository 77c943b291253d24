// Calls to the desk's API. The token arrives after `#`, which browsers send to no server and put in no log.
const given = new URLSearchParams(location.hash.slice(1)).get("token");
if (given) {
  sessionStorage.token = given;
  history.replaceState(null, "", location.pathname + location.search);
}

// Resolves to what was typed in a dialog, or to null if it was dismissed.
export function ask(id, value = "") {
  const dialog = document.getElementById(id);
  const input = dialog.querySelector("input");
  input.value = value;
  dialog.returnValue = "";
  dialog.showModal();
  input.select();
  return new Promise((resolve) =>
    dialog.addEventListener("close", () => resolve(dialog.returnValue ? input.value : null), { once: true }),
  );
}

export async function call(path, query = {}, body = undefined) {
  const response = await fetch(`/api/desk/${path}?${new URLSearchParams(query)}`, {
    method: body ? "POST" : "GET",
    headers: { Authorization: `Bearer ${sessionStorage.token ?? ""}`, "Content-Type": "application/json" },
    body: JSON.stringify(body),
  });
  if (response.status === 401) {
    const token = await ask("token-dialog");
    if (token) {
      sessionStorage.token = token;
      return call(path, query, body);
    }
  }
  const answer = await response.json();
  if (!response.ok) throw Object.assign(new Error(answer.detail), { status: response.status });
  return answer;
}
