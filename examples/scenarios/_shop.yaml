# A small shop in a data: URL, so that the examples need no network. A file whose name starts with _ is only included.
# For a site of your own, this would be: - navigate: {url: "${BASE_URL}"}
steps:
  - navigate:
      url: >-
        data:text/html;charset=utf-8,<!doctype html><title>Leaf and Kettle</title>
        <style>
        body { margin: 0; background: floralwhite; color: darkslategray; font: 18px sans-serif }
        header { display: flex; justify-content: space-between; padding: 22px 36px; background: darkslategray; color: white }
        main { display: grid; grid-template-columns: 1fr 1fr 1fr; gap: 20px; padding: 28px 36px }
        article, form, output { padding: 18px; border-radius: 14px; background: white; box-shadow: 0 1px 5px lightgray }
        article div { height: 120px; border-radius: 10px }
        h2 { margin: 14px 0 10px; font-size: 20px }
        button, input, select { padding: 9px 14px; border: 1px solid silver; border-radius: 8px; font: inherit }
        button { border: 0; background: seagreen; color: white }
        form, output { grid-column: span 3; display: flex; gap: 16px; align-items: end }
        label { display: grid; gap: 6px; flex: 1 }
        output { background: honeydew; font-size: 22px; font-weight: bold } output:empty { display: none }
        </style>
        <header><b>Leaf and Kettle</b><span>Basket: <b data-testid="total">$0</b></span></header>
        <main>
        <article><div style="background: linear-gradient(135deg, yellowgreen, seagreen)"></div>
        <h2>Sencha, $12</h2><button value="12">Add Sencha</button></article>
        <article><div style="background: linear-gradient(135deg, gold, chocolate)"></div>
        <h2>Oolong, $18</h2><button value="18">Add Oolong</button></article>
        <article><div style="background: linear-gradient(135deg, salmon, brown)"></div>
        <h2>Rooibos, $9</h2><button value="9">Add Rooibos</button></article>
        <form><label>Name <input name="buyer"></label>
        <label>Delivery <select name="delivery"><option>Post<option>Courier</select></label>
        <button>Pay</button></form>
        <output></output>
        </main>
        <script>
        const [total, form, output] = ['[data-testid]', 'form', 'output'].map((css) => document.querySelector(css));
        let sum = 0;
        for (const button of document.querySelectorAll('[value]')) button.onclick = () => {
          total.textContent = '$' + (sum += Number(button.value));
          console.log('basket', { sum });
        };
        form.onsubmit = (event) => {
          event.preventDefault();
          if (sum === 0) return console.warn(output.textContent = 'Your basket is empty');
          output.textContent = 'Paying...';
          setTimeout(() => {
            document.title = 'Receipt';
            output.textContent = 'Thank you, ' + form.buyer.value + '. You paid $' + sum + '.';
            console.log('order placed', { sum, delivery: form.delivery.value });
          }, 300);
        };
        </script>
