name: empty basket
description: Nothing to pay for
steps:
  - include: _shop.yaml
  - click_element_by_role: {role: button, name: Pay}
    expect: {selector: "text=Your basket is empty", visible: true}
