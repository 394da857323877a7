export interface TextFile {
  name: string;
  text: string;
}

export function saveFile({ name, text }: TextFile): void {
  const href = URL.createObjectURL(new Blob([text], { type: 'application/octet-stream' }));
  Object.assign(document.createElement('a'), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export async function readFile(file: File): Promise<TextFile> {
  const bytes = await file.arrayBuffer();
  try {
    return { name: file.name, text: new TextDecoder('utf-8', { fatal: true }).decode(bytes) };
  } catch (cause) {
    throw new Error(`${file.name} is not UTF-8 text. Save it as UTF-8 (in Excel, "CSV UTF-8").`, { cause });
  }
}
