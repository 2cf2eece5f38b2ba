import './resting-button.css';
import { type ComponentProps, type ReactNode, useRef } from 'react';
import { Button } from './Button.tsx';

interface Props extends ComponentProps<typeof Button> {
  resting: boolean;
}

/**
 * While it rests it ignores presses, but keeps the keyboard, which a disabled button drops. React Aria's `isPending`
 * would announce the button by an id that is gone once the button is.
 */
export function RestingButton({ resting, onPress, ...props }: Props): ReactNode {
  const begunAtRest = useRef(false);
  return (
    <Button
      {...props}
      aria-disabled={resting || undefined}
      onPressStart={() => (begunAtRest.current = resting)}
      onPress={(event) => resting || begunAtRest.current || onPress?.(event)}
    />
  );
}
