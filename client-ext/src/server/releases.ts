/** Whether one release, such as `0.2.0` or `unstuck 0.2.0`, came before another. */
export function isOlder(one: string, other: string): boolean {
  const numbers = (text: string) => /\d+(\.\d+){0,2}/.exec(text)?.[0] ?? "";
  return numbers(one).localeCompare(numbers(other), "en", { numeric: true }) < 0;
}
