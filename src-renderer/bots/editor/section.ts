import type { FieldErrors } from '../../drafts/errors.ts';
import type { BotForm } from './bot-form.ts';

/** What each part of the bot's form is given. */
export interface SectionProps {
  form: BotForm;
  errors: FieldErrors;
  onChange: (patch: Partial<BotForm>) => void;
}
