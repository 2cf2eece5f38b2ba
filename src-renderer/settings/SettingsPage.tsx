import './settings.css';
import type { ReactNode } from 'react';
import { Tab, TabList, TabPanel, Tabs } from 'react-aria-components';
import type { Settings } from '../../src-shared/settings.ts';
import { Page } from '../design/Page.tsx';
import { Doctor } from '../doctor/Doctor.tsx';
import { settings, useSettings } from '../protocol/records.ts';
import { WhenLoaded } from '../protocol/WhenLoaded.tsx';
import { Export } from '../transfer/Export.tsx';
import { Import } from '../transfer/Import.tsx';
import { General } from './General.tsx';
import { type SettingsTab, useSettingsTab } from './tab.ts';
import { Webhook } from './Webhook.tsx';

function Transfer(): ReactNode {
  return (
    <>
      <h2>Import</h2>
      <Import />
      <h2 className="settings-section">Export</h2>
      <Export />
    </>
  );
}

const TABS: { id: SettingsTab; label: string; Panel: (props: { settings: Settings }) => ReactNode }[] = [
  { id: 'general', label: 'General', Panel: General },
  { id: 'webhook', label: 'Webhook', Panel: Webhook },
  { id: 'transfer', label: 'Import and export', Panel: Transfer },
  { id: 'doctor', label: 'Doctor', Panel: Doctor },
];

export function SettingsPage(): ReactNode {
  const current = useSettings();
  const tab = useSettingsTab((state) => state.tab);
  return (
    <Page title="Settings">
      <WhenLoaded live={settings}>
        <Tabs
          className="page"
          selectedKey={tab}
          onSelectionChange={(id) => useSettingsTab.setState({ tab: id as SettingsTab })}
        >
          <TabList className="settings-tabs" aria-label="Settings">
            {TABS.map(({ id, label }) => (
              <Tab key={id} id={id} className="settings-tab">
                {label}
              </Tab>
            ))}
          </TabList>
          {TABS.map(({ id, Panel }) => (
            <TabPanel key={id} id={id} className="scroll">
              <div className="sheet stack">{current && <Panel settings={current} />}</div>
            </TabPanel>
          ))}
        </Tabs>
      </WhenLoaded>
    </Page>
  );
}
