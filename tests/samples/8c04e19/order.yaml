name: order
start:
  viewport: 1000x500
steps:
- navigate:
    url: http://shop.test/order
- input_text_by_label:
    label: Name
    text: $${NOT_A_VARIABLE} "é" 007
- fill_form:
    fields:
    - selector: "[name=password]"
      value: ${PASSWORD}
    - selector: select
      value: Pro
- check_element_by_index:
    selector: "[name=terms]"
- click_element_by_role:
    role: button
    name: Send
- get_title: {}
  expect:
    field: title
    equals: Thanks
