// `cargo xtask test --slow` installs ESLint, and runs it with this.

module.exports = [
  require('@eslint/js').configs.recommended,
  {
    rules: {
      // `tsc` knows the browser's names.
      'no-undef': 'off',
      eqeqeq: 'error',
      'prefer-const': 'error',
      'no-var': 'error',
      'no-restricted-properties': [
        'error',
        ...['innerHTML', 'outerHTML', 'insertAdjacentHTML'].map(property => ({
          property,
          message: "Users' text must stay text.",
        })),
      ],
    },
  },
];
