// Keeps what the user has changed in a form from one visit to the next.

const KEY = 'wasmscope.fields';

type Field = HTMLInputElement | HTMLTextAreaElement;

const isSwitch = (field: Field): field is HTMLInputElement => ['radio', 'checkbox'].includes(field.type);
const keyOf = (field: Field) => field.id || `${field.name}=${field.value}`;

function restore(fields: Field[]): void {
  const saved = JSON.parse(localStorage.getItem(KEY) ?? '{}') as Record<string, unknown>;
  for (const field of fields) {
    const value = saved[keyOf(field)];
    if (value === undefined) continue;
    if (isSwitch(field)) field.checked = value === true;
    else field.value = String(value);
    field.dispatchEvent(new Event('input'));
  }
}

function save(fields: Field[]): void {
  const changes = fields.flatMap((field): [string, unknown][] => {
    if (isSwitch(field)) return field.checked && !field.defaultChecked ? [[keyOf(field), true]] : [];
    return field.value === field.defaultValue ? [] : [[keyOf(field), field.value]];
  });
  localStorage.setItem(KEY, JSON.stringify(Object.fromEntries(changes)));
}

export function keepFields(form: HTMLFormElement): void {
  const fields = [...form.querySelectorAll<Field>('input:not([type=file]), textarea')];
  const attempt = (action: typeof save) => {
    try {
      action(fields);
    } catch (error) {
      console.warn('The form is not remembered, since storage is blocked or full.', error);
    }
  };
  attempt(restore);
  form.addEventListener('input', () => attempt(save));
}
