/** Hides the user and password of any URL in the text, and the secrets in its query. */
export const withoutCredentials = (text: string) =>
  text
    .replace(/:\/\/(?:[^\s"/:@]*:[^\s"]{0,500}|[^\s"/:@]+)@/g, '://***@')
    .replace(/([?&][\w-]{0,40}(?:token|password|secret|key|signature|sig)=)[^\s"&\\]+/gi, '$1***');
