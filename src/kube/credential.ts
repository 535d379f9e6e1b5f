/** What proves the user to the API server: a token, a client certificate, or both. */
export interface Credential {
  readonly token?: string;
  readonly cert?: string;
  readonly key?: string;
}

/** For the credentials that client-node does not get as kubectl does. */
export interface CredentialSource {
  /** Is asked for each request. */
  read(): Credential | Promise<Credential>;
  /** The API server has refused the last answer. */
  drop?(): void;
}
