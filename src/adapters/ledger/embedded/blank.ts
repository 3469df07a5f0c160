/** An empty database as a tarball, which the build makes. Unpacking it is several times quicker than initdb. */
export const BLANK_DATABASE = new URL("blank.tar.gz", import.meta.url);
