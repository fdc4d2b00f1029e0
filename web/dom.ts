/** The element of index.html with this id. */
export function byId<Type extends HTMLElement = HTMLElement>(id: string): Type {
  return document.getElementById(id) as Type;
}

/** Strings become text, never markup. */
export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

/** The controls that have a place for an error beside them. */
export type ErrorPlace = 'file' | 'invoke' | 'args' | 'run' | 'export';

export function showError(place: ErrorPlace, error: unknown): void {
  byId(`${place}-error`).textContent = error instanceof Error ? error.message : String(error);
}

export function clearErrors(): void {
  for (const place of document.querySelectorAll('.error')) place.textContent = '';
}
