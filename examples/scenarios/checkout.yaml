name: checkout
description: Buy two teas and get a receipt
steps:
  - include: _shop.yaml
  - click_element_by_role: {role: button, name: Add Sencha}
  - click_element_by_role: {role: button, name: Add Oolong}
    expect: {selector: testid=total, text: $30}
  - get_element_text: {selector: testid=total}
    save_as: {total: text}
  - fill_form:
      fields:
        - {label: Name, value: Ann}
        - {label: Delivery, value: Courier}
  # The payment takes 300 ms. The click waits for the work that it caused, so no sleep is needed.
  - click_element_by_role: {role: button, name: Pay}
    expect: {selector: output, text: "You paid ${total}"}
  - get_title:
    expect: {field: title, equals: Receipt}
