"""The explorer, for `panel serve apps/explorer.py --address 127.0.0.1`."""

import wdro_explorer as wx

wx.explore().servable(title="WDRO Explorer", location=False)
