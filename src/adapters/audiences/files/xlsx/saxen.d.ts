/** The part of saxen that is used here; the package ships no types. */
declare module "saxen" {
  type Decode = (text: string) => string;

  export class Parser {
    on(event: "openTag", handler: (name: string, attributes: () => Record<string, string>) => void): this;
    on(event: "closeTag" | "cdata", handler: (nameOrText: string) => void): this;
    on(event: "text", handler: (text: string) => void): this;
    on(event: "error", handler: (error: Error) => void): this;
    write(xml: string): this;
    end(): void;
  }

  export const decode: Decode;
}
