export const IDLE_TOO_LONG = "25P03";
export const INSUFFICIENT_PRIVILEGE = "42501";
export const UNDEFINED_TABLE = "42P01";
/** "Cannot connect now": nothing was run. */
export const TURNED_AWAY = "57P03";
