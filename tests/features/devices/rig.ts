/** Tries to sign in, with no credentials but those in `body` and `headers`. */
export async function signIn(paw, body, headers = {}) {
  const response = await paw.http("/api/v1/sign-in", body, { headers: { authorization: "", ...headers } });
  return { status: response.status, ...(await response.json()) };
}

export const as = (token) => ({ headers: { authorization: `Bearer ${token}` } });
export const statusWith = async (paw, token) => (await paw.http("/api/v1/status", undefined, as(token))).status;
export const invite = async (paw, body = {}, init = {}) => (await paw.http("/api/v1/devices", body, init)).json();
export const paired = async (paw, name) => signIn(paw, { code: (await invite(paw, { name })).code });
export const listed = async (paw) => JSON.parse((await paw.cli("device", "list", "--json")).stdout).devices;
