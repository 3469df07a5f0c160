export const IDLE_TOO_LONG = "25P03";
export const INSUFFICIENT_PRIVILEGE = "42501";
export const UNDEFINED_TABLE = "42P01";
/** The server sends this before it has run anything. */
export const CANNOT_CONNECT_NOW = "57P03";
