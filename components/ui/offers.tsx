import { Trash2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { IconButton } from './button';
import { Card } from './card';
import { Table } from './table';
import { Moment } from './time';

interface OffersProps<Offer> {
  title: string;
  label?: string;
  offers: Offer[] | undefined;
  /** By heading. */
  columns: Record<string, (offer: Offer) => ReactNode>;
  revokeLabel(offer: Offer): string;
  onRevoke(offer: { id: number }): void;
}

/** Invitations and join tokens that wait to be used. Nothing, when there are none. */
export function OpenOffers<Offer extends { id: number; expiresAt: number }>(props: OffersProps<Offer>): ReactNode {
  const { title, label = title, offers, columns, revokeLabel, onRevoke } = props;
  if (!offers?.length) return null;
  return (
    <Card title={title} flush>
      <Table label={label} columns={[...Object.keys(columns), 'Expires', '']}>
        <tbody>
          {offers.map((offer) => (
            <tr key={offer.id} className="*:first:font-medium">
              {Object.entries(columns).map(([heading, cell]) => (
                <td key={heading}>{cell(offer)}</td>
              ))}
              <td className="text-muted">
                <Moment at={offer.expiresAt} />
              </td>
              <td className="text-right">
                <IconButton label={revokeLabel(offer)} icon={Trash2} onClick={() => onRevoke({ id: offer.id })} />
              </td>
            </tr>
          ))}
        </tbody>
      </Table>
    </Card>
  );
}
