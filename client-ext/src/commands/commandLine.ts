const PLAIN_WORDS = /^[\w./@+-]+(\s+[\w./@+:,=-]+)*$/;

/**
 * A typed line as a program and its arguments.
 *
 * Plain words start the program itself. Anything else is left to a shell.
 */
export function commandOf(line: string): string[] {
  const trimmed = line.trim();
  return PLAIN_WORDS.test(trimmed) ? trimmed.split(/\s+/) : ["/bin/sh", "-c", trimmed];
}
